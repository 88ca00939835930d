package dev.ochre.generator;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The methods by which {@code CL} forwards to the classes marked {@code @Topic}, and the imports that they need. */
record Facade(String imports, String methods) {

    static Facade read(Path folder) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
        Set<String> imports = new TreeSet<>();
        StringBuilder methods = new StringBuilder();
        try (StandardJavaFileManager files =
                compiler.getStandardFileManager(problems, Locale.ROOT, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask) compiler.getTask(
                    null, files, problems, null, null, files.getJavaFileObjectsFromPaths(topics(folder)));
            Iterable<? extends CompilationUnitTree> units = task.parse();
            if (!problems.getDiagnostics().isEmpty()) {
                throw new IOException(problems.getDiagnostics().get(0).toString());
            }
            for (CompilationUnitTree unit : units) {
                String forwarders = forwarders(unit, Trees.instance(task).getSourcePositions());
                methods.append(forwarders);
                for (ImportTree line : unit.getImports()) {
                    if (isNeeded(line, forwarders)) {
                        imports.add(line.toString().strip() + "\n");
                    }
                }
            }
        }
        return new Facade(String.join("", imports), methods.toString());
    }

    private static List<Path> topics(Path folder) throws IOException {
        List<Path> topics = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                if (file.toString().endsWith(".java")
                        && Files.readAllLines(file).contains("@Topic")) {
                    topics.add(file);
                }
            }
        }
        return topics;
    }

    private static boolean isNeeded(ImportTree line, String forwarders) {
        String name = line.getQualifiedIdentifier().toString();
        String simpleName = name.substring(name.lastIndexOf('.') + 1);
        return !line.isStatic() && !name.startsWith("org.jocl.") && forwarders.contains(simpleName);
    }

    private static String forwarders(CompilationUnitTree unit, SourcePositions positions) throws IOException {
        if (unit.getTypeDecls().size() != 1 || !(unit.getTypeDecls().get(0) instanceof ClassTree topic)) {
            throw new IOException(unit.getSourceFile().getName() + ": a topic must be the only class in its file");
        }
        String source = unit.getSourceFile().getCharContent(false).toString();
        StringBuilder text = new StringBuilder();
        // A member's text starts where the one before it ends, so that its Javadoc comes along.
        int start = source.indexOf('{', (int) positions.getEndPosition(unit, topic.getModifiers())) + 1;
        for (Tree member : topic.getMembers()) {
            if (member instanceof MethodTree method
                    && method.getModifiers().getFlags().contains(Modifier.PUBLIC)) {
                text.append(source, start, (int) positions.getStartPosition(unit, method.getBody()));
                text.append(forwardingBody(topic, method));
            }
            start = (int) positions.getEndPosition(unit, member);
        }
        return text.append('\n').toString();
    }

    private static String forwardingBody(ClassTree topic, MethodTree method) {
        String arguments =
                method.getParameters().stream().map(VariableTree::getName).collect(Collectors.joining(", "));
        String prefix = method.getReturnType().toString().equals("void") ? "" : "return ";
        return "{\n        %s%s.%s(%s);\n    }".formatted(prefix, topic.getSimpleName(), method.getName(), arguments);
    }
}
