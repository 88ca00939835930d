package dev.ochre.array;

import dev.ochre.ElementType;
import dev.ochre.array.Node.Apply;
import dev.ochre.array.Node.Constant;
import dev.ochre.array.Node.Load;
import dev.ochre.array.Node.Position;
import dev.ochre.array.Node.RandomBits;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Two expressions as a part of a kernel. It defines their types {@code A} and {@code B}, {@code PARAMETERS} and {@code
 * ARGUMENTS} for their buffers and numbers, and functions that compute an {@code element} or a {@code pack} of both.
 */
final class Fusion {
    /** The elements in a vector that a GPU loads or stores at once, and the words in a random block. */
    static final int VECTOR = 4;

    /** Each round of a tile is a copy of the code. A larger expression has work enough in one, and compiles faster. */
    private static final int MAX_NODES_FOR_ROUNDS = 24;

    private final Node a;
    private final Node b;
    private final List<Node> nodes;
    private final IdentityHashMap<Node, Integer> numbers = new IdentityHashMap<>();
    /** One flag for all, since a flag for each would multiply the shapes. */
    private final boolean loadsVectors;

    Fusion(Expression a, Expression b) {
        a.requireAlike(b);
        this.a = a.node;
        this.b = b.node;
        this.nodes = Node.inOrder(a.node, b.node);
        boolean isAligned = !a.engine.geometry.isSerial();
        for (Node node : nodes) {
            numbers.put(node, numbers.size());
            if (node instanceof Load load) {
                load.memory().requireOpen();
                isAligned &= !load.isDense() || load.offset() % ((long) VECTOR * load.stride()) == 0;
            }
        }
        this.loadsVectors = isAligned;
    }

    Fusion(Expression a) {
        this(a, a);
    }

    /** All that the code depends on. */
    String shape() {
        StringBuilder shape = new StringBuilder(" ");
        shape.append(numbers.get(a)).append(' ').append(numbers.get(b)).append(loadsVectors);
        for (Node node : nodes) {
            shape.append(';').append(node.type());
            if (node instanceof Load load) {
                shape.append('L').append(load.stored()).append(load.stride());
            } else if (node instanceof Apply apply) {
                shape.append(apply.isUsers() ? 'U' : 'A')
                        .append(apply.code().length())
                        .append(':')
                        .append(apply.code());
                apply.operands().forEach(operand -> shape.append(' ').append(numbers.get(operand)));
            } else if (node instanceof RandomBits random) {
                shape.append(startsAtBlock(random) ? 'R' : 'r');
            } else {
                shape.append(node instanceof Constant ? 'C' : 'P');
            }
        }
        return shape.toString();
    }

    void addArguments(List<Object> arguments) {
        for (Node node : nodes) {
            if (node instanceof Load load) {
                arguments.add(load.memory().handle());
                arguments.add(load.offset());
            } else if (node instanceof Constant constant) {
                arguments.add(constant.value());
            } else if (node instanceof Position position) {
                arguments.add(position.first());
            } else if (node instanceof RandomBits random) {
                arguments.add(random.seed());
                arguments.add(random.stream());
                arguments.add(random.first());
            }
        }
    }

    ProgramText writeTo(ProgramText text) {
        Writer writer = new Writer(text);
        for (Node node : nodes) {
            writer.write(node, String.valueOf(numbers.get(node)));
        }
        String results = "v" + numbers.get(a) + ", b[k] = v" + numbers.get(b) + ";\n";
        if (nodes.size() > MAX_NODES_FOR_ROUNDS) {
            text.line("#undef ROUNDS").define("ROUNDS", 1);
        }
        if (nodes.stream().anyMatch(RandomBits.class::isInstance)) {
            text.include("random.cl");
        }
        return text.define("A", a.type().code)
                .define("B", b.type().code)
                .define("PARAMETERS", writer.parameters)
                .define("ARGUMENTS", writer.arguments)
                .line("INLINE void element(ulong i, A* a, B* b PARAMETERS) {\nconst int k = 0;")
                .line(writer.ofElement + "a[k] = " + results + "}")
                .line("INLINE void pack(ulong i, A* a, B* b PARAMETERS) {\n" + writer.beforePack + "EACH(k, PACK) {")
                .line(writer.ofPack + "a[k] = " + results + "}\n}");
    }

    private static boolean startsAtBlock(RandomBits random) {
        return random.first() % VECTOR == 0;
    }

    /** Gives the node number {@code n} the variable {@code vn}, for the position {@code i + k}. */
    private final class Writer {
        final ProgramText text;
        final StringBuilder parameters = new StringBuilder();
        final StringBuilder arguments = new StringBuilder();
        final StringBuilder ofElement = new StringBuilder();
        final StringBuilder beforePack = new StringBuilder();
        final StringBuilder ofPack = new StringBuilder();

        Writer(ProgramText text) {
            this.text = text;
        }

        void write(Node node, String n) {
            String alone;
            String packed = "pack" + n + "[k]";
            boolean isPacked = false;
            if (node instanceof Load load) {
                String start =
                        parameter("global const uchar*", "memory" + n) + " + " + parameter("ulong", "offset" + n);
                String stored = load.stored().openClName();
                String from = "(global const " + stored + "*)(" + start + ")";
                String index = "(i + k) * " + load.stride() / load.stored().bytes();
                boolean isHalf = load.stored() == ElementType.HALF;
                String test = load.type() == Scalar.BOOLEAN ? " != 0" : "";
                alone = isHalf ? "vload_half(" + index + ", " + from + ")" : "(" + from + ")[" + index + "]" + test;
                packed += test;
                isPacked = loadsVectors && load.isDense() && !isHalf;
                if (isPacked) {
                    fillPack(stored, n, "LOAD_VECTOR(" + stored + ", pack" + n + ", " + from + " + i)");
                }
            } else if (node instanceof RandomBits random) {
                String bits = random.type().bits;
                String where = parameter("ulong", "seed" + n) + ", " + parameter("ulong", "stream" + n) + ", "
                        + parameter("ulong", "first" + n) + " + i";
                alone = "philox_" + bits + "(" + where + " + k)";
                isPacked = startsAtBlock(random);
                if (isPacked) {
                    fillPack(bits, n, "random_" + bits + "s(pack" + n + ", " + where + ");");
                }
            } else if (node instanceof Position) {
                alone = parameter("ulong", "first" + n) + " + i + k";
            } else if (node instanceof Apply apply) {
                alone = call(apply);
            } else {
                alone = parameter(node.type().code, "constant" + n);
            }
            String variable = node.type().code + " v" + n + " = ";
            ofElement.append(variable).append(alone).append(";\n");
            ofPack.append(variable).append(isPacked ? packed : alone).append(";\n");
        }

        private void fillPack(String type, String n, String statement) {
            beforePack.append(type + " pack" + n + "[PACK];\n" + statement + "\n");
        }

        private String parameter(String type, String name) {
            parameters.append(", ").append(type).append(' ').append(name);
            arguments.append(", ").append(name);
            return name;
        }

        private String call(Apply apply) {
            List<Node> operands = apply.operands();
            String[] values = operands.stream().map(it -> "v" + numbers.get(it)).toArray(String[]::new);
            if (!apply.isUsers()) {
                return Operator.expand(apply.code(), operands.get(0).type(), values);
            }
            List<String> declared = new ArrayList<>();
            for (int i = 0; i < operands.size(); i++) {
                char name = i == operands.size() - 1 ? 'i' : (char) ('a' + i); // the position comes last
                declared.add(operands.get(i).type().code + " " + name);
            }
            return text.function(apply.type(), String.join(", ", declared), apply.code()) + "("
                    + String.join(", ", values) + ")";
        }
    }
}
