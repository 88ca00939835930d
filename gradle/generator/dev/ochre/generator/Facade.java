package dev.ochre.generator;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The written parts of {@code CL}, merged: their imports, and the members of their classes without constructors. */
record Facade(String imports, String members) {

    static Facade read(Path folder) throws IOException {
        List<Path> parts = parts(folder);
        if (parts.isEmpty()) {
            return new Facade("", "");
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
        Set<String> imports = new TreeSet<>();
        StringBuilder members = new StringBuilder();
        try (StandardJavaFileManager files =
                compiler.getStandardFileManager(problems, Locale.ROOT, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask)
                    compiler.getTask(null, files, problems, null, null, files.getJavaFileObjectsFromPaths(parts));
            Iterable<? extends CompilationUnitTree> units = task.parse();
            if (!problems.getDiagnostics().isEmpty()) {
                throw new IOException(problems.getDiagnostics().get(0).toString());
            }
            for (CompilationUnitTree unit : units) {
                unit.getImports().stream()
                        .map(line -> line.toString().strip() + "\n")
                        .filter(line -> !line.startsWith("import static org.jocl.CL."))
                        .forEach(imports::add);
                members.append(members(unit, Trees.instance(task).getSourcePositions()));
            }
        }
        return new Facade(String.join("", imports), members.toString());
    }

    private static List<Path> parts(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".java"))
                    .sorted()
                    .toList();
        }
    }

    private static String members(CompilationUnitTree unit, SourcePositions positions) throws IOException {
        if (unit.getTypeDecls().size() != 1 || !(unit.getTypeDecls().get(0) instanceof ClassTree part)) {
            throw new IOException(unit.getSourceFile().getName() + ": a part of CL must hold exactly one class");
        }
        String source = unit.getSourceFile().getCharContent(false).toString();
        StringBuilder text = new StringBuilder("\n    // java/facade/" + part.getSimpleName() + ".java");
        // A member's text starts where the one before it ends, so that its comments come along.
        int start = source.indexOf('{', (int) Math.max(positions.getEndPosition(unit, part.getModifiers()), 0)) + 1;
        for (Tree member : part.getMembers()) {
            int end = (int) positions.getEndPosition(unit, member);
            if (!(member instanceof MethodTree method && method.getReturnType() == null)) {
                text.append(source, start, end);
            }
            start = end;
        }
        return text.append('\n').toString();
    }
}
