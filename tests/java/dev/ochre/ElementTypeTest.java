package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.FLOAT3;
import static dev.ochre.ElementType.UINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ochre.ElementType.Field;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a type says about itself, and which records have none. No device is needed. */
@SuppressWarnings({"ArrayRecordComponent", "SameNameButDifferent"}) // Never compared; the clash is under test.
class ElementTypeTest {
    @StoredAs("float3")
    record Vec3(float x, float y, float z) {}

    record Tag(byte kind, @StoredAs("uint") int id) {}

    record Body(
            boolean alive, Vec3 position, @FixedLength(2) Tag[] tags, Tag first) {}

    @Test
    void vectorsAreDescribed() {
        assertThat(FLOAT.vector(3)).isSameAs(FLOAT3).hasToString("float3");
        assertThat(List.of(FLOAT3.bytes(), FLOAT3.alignment(), FLOAT3.width())).containsExactly(16, 16, 3);
        assertThat(FLOAT3.scalar()).isSameAs(FLOAT);
        assertThat(FLOAT3.declaration()).isEmpty();
        assertThat(ElementType.BYTE.vector(16).openClName()).isEqualTo("char16");
        assertThat(ElementType.HALF.vector(3).bytes()).isEqualTo(8);
        assertThat(ElementType.of(Vec3.class).openClName()).isEqualTo("float3");
        assertThat(ElementType.of(Vec3.class).isStruct()).isFalse();
        assertThatIllegalArgumentException().isThrownBy(() -> FLOAT.vector(5)).withMessageEndingWith("not 5");
        assertThatIllegalArgumentException().isThrownBy(() -> FLOAT3.vector(2)).withMessageContaining("float3");
    }

    @Test
    void structIsDeclaredAfterThoseThatItNests() {
        ElementType<Body[]> body = ElementType.of(Body.class);
        ElementType<Tag[]> tag = ElementType.of(Tag.class);

        assertThat(body).isSameAs(ElementType.of(Body.class));
        assertThat(body.bytes()).isEqualTo(64);
        assertThat(body.fields()).element(2).isEqualTo(new Field("tags", "tags", 32, 16, tag, List.of(2)));
        assertThat(tag.fields().get(1).type()).isSameAs(UINT);
        assertThat(ElementType.declarations(List.of(body, tag, FLOAT))).isEqualTo("""
            typedef struct Tag {
                char kind;
                uint id;
            } Tag;
            typedef struct Body {
                uchar alive;
                float3 position;
                Tag tags[2];
                Tag first;
            } Body;
            """);
    }

    @Test
    void oneValueIsEncodedInNativeOrder() {
        ByteBuffer bytes = ElementType.encode(new Tag((byte) 7, -2));

        assertThat(List.of(bytes.remaining(), bytes.getInt(0), bytes.getInt(4))).containsExactly(8, 7, -2);
    }

    @Test
    void whatCannotBeLaidOutIsRefusedByName() {
        record Named(int id, String name) {}
        record Boxed(Integer count) {}
        record Outer(Named inner) {}
        record Unsized(float[] values) {}
        record Flat(@FixedLength(2) float[][] rows) {}
        record NoArray(@FixedLength(2) float value) {}
        record None(@FixedLength(0) int[] values) {}
        record Huge(@FixedLength({1 << 20, 1 << 20}) long[][] values) {}
        record Node(int value, @FixedLength(1) Node[] next) {}
        record Empty() {}
        record Misspelt(@StoredAs("flaot3") float[] position) {}
        record Narrowed(@StoredAs("uchar") int level) {}
        record Lone(@StoredAs("float4") float value) {}
        record Short3(@StoredAs("float4") Vec3 position) {}
        @StoredAs("int2")
        record Mixed(int x, float y) {}

        assertRefused(Named.class, "Named.name", "java.lang.String is not a primitive type, a record or an array");
        assertRefused(Boxed.class, "Boxed.count", "java.lang.Integer is not");
        assertRefused(Outer.class, "Named.name", "java.lang.String is not");
        assertRefused(Unsized.class, "Unsized.values", "needs its @FixedLength");
        assertRefused(Flat.class, "Flat.rows", "each dimension");
        assertRefused(NoArray.class, "NoArray.value", "more dimensions than its type has");
        assertRefused(None.class, "None.values", "at least one element");
        assertRefused(Huge.class, "Huge.values", "over 1 GiB");
        assertRefused(Node.class, "Node.next", "cannot contain itself");
        assertRefused(Empty.class, "Empty", "at least one member");
        assertRefused(Misspelt.class, "Misspelt.position", "\"flaot3\" is not");
        assertRefused(Narrowed.class, "Narrowed.level", "uchar is held in bytes, not ints");
        assertRefused(Lone.class, "Lone.value", "a float4 is an array or a record");
        assertRefused(Short3.class, "Vec3", "a record of 3 components is not stored as float4");
        assertRefused(Mixed.class, "Mixed.y", "int2 is held in ints, not floats");
        assertRefused(Record.class, "java.lang.Record", "not a record");
    }

    @Test
    void twoStructsOfOneNameAreNotDeclaredTogether() {
        record Tag(long other) {}

        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> ElementType.declarations(List.of(ElementType.of(Tag.class), ElementType.of(Body.class))))
                .withMessageContaining(Tag.class.getName())
                .withMessageEndingWith("cannot both be declared as the struct Tag");
    }

    @Test
    void recordOfAModuleNeedsToBeOpenOrPublic(@TempDir Path folder) throws Exception {
        List<String> most = IntStream.range(0, 250).mapToObj(i -> "int f" + i).toList();
        Path classes = Javac.compile(
                folder,
                Map.of(
                        "module-info.java", "module app { exports app.api; opens app.open; }",
                        "Hidden.java", "package app.hidden; public record Hidden(int x) {}",
                        "Exported.java", "package app.api; public record Exported(int x) {}",
                        "Widest.java", "package app.open; record Widest(" + String.join(",", most) + ") {}",
                        "TooWide.java", "package app.open; record TooWide(" + String.join(",", most) + ",int x) {}"));
        Configuration modules =
                ModuleLayer.boot().configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("app"));
        ClassLoader loader =
                ModuleLayer.boot().defineModulesWithOneLoader(modules, null).findLoader("app");

        assertThat(ElementType.of(recordOf(loader, "app.api.Exported")).bytes()).isEqualTo(4);
        assertThat(ElementType.of(recordOf(loader, "app.open.Widest")).bytes()).isEqualTo(1000);
        assertRefused(recordOf(loader, "app.open.TooWide"), "TooWide", "over 250 components");
        assertRefused(
                recordOf(loader, "app.hidden.Hidden"),
                "app.hidden.Hidden",
                "the module app does not open its package; add \"opens app.hidden;\" to its module-info.java");
    }

    private static Class<? extends Record> recordOf(ClassLoader loader, String name) throws ClassNotFoundException {
        return loader.loadClass(name).asSubclass(Record.class);
    }

    private static void assertRefused(Class<? extends Record> record, String name, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ElementType.of(record))
                .withMessageStartingWith(name + " cannot be laid out: ")
                .withMessageContaining(reason);
    }
}
