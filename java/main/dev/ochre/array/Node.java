package dev.ochre.array;

import dev.ochre.ElementType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How to compute the element at any position. Nodes may be shared, so they are told apart by identity alone. */
sealed interface Node {
    Scalar type();

    /** How many arguments a kernel takes for this node itself. */
    int argumentCount();

    default List<Node> operands() {
        return List.of();
    }

    /** Elements in memory, {@code stride} bytes apart from the byte {@code offset} of its handle on. */
    record Load(Scalar type, ElementType<?> stored, Memory memory, long offset, int stride) implements Node {
        @Override
        public int argumentCount() {
            return 2;
        }

        boolean isDense() {
            return stride == stored.bytes();
        }
    }

    record Constant(Scalar type, Number value) implements Node {
        @Override
        public int argumentCount() {
            return 1;
        }
    }

    /** The position, counted from {@code first}. */
    record Position(long first) implements Node {
        @Override
        public Scalar type() {
            return Scalar.LONG;
        }

        @Override
        public int argumentCount() {
            return 1;
        }
    }

    /** The words of a random stream, from the word {@code first} on. */
    record RandomBits(Scalar type, long seed, long stream, long first) implements Node {
        @Override
        public int argumentCount() {
            return 3;
        }
    }

    /** Code in which {@code $0} stands for the first operand, {@code $T} for its type, and {@code $U} for its bits'. */
    record Apply(Scalar type, String code, boolean isUsers, List<Node> operands) implements Node {
        @Override
        public int argumentCount() {
            return 0;
        }

        /** A record's own would repeat each shared operand, which takes exponential time. */
        @Override
        public String toString() {
            return code;
        }
    }

    /** Each node under some roots once, after its operands. {@link Expression} keeps the depth small. */
    static List<Node> inOrder(Node... roots) {
        Set<Node> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Node> order = new ArrayList<>();
        for (Node root : roots) {
            visit(root, seen, order);
        }
        return order;
    }

    private static void visit(Node node, Set<Node> seen, List<Node> order) {
        if (seen.add(node)) {
            for (Node operand : node.operands()) {
                visit(operand, seen, order);
            }
            order.add(node);
        }
    }

    /** The same elements, without the first {@code count}. */
    @SuppressWarnings("IdentityHashMapUsage") // Equality of records would walk shared operands again and again.
    default Node skip(long count) {
        Map<Node, Node> moved = new IdentityHashMap<>();
        Node last = this;
        for (Node node : inOrder(this)) {
            if (node instanceof Load it) {
                last = new Load(it.type, it.stored, it.memory, it.offset + count * it.stride, it.stride);
            } else if (node instanceof Position it) {
                last = new Position(it.first + count);
            } else if (node instanceof RandomBits it) {
                last = new RandomBits(it.type, it.seed, it.stream, it.first + count);
            } else if (node instanceof Apply it) {
                last = new Apply(
                        it.type,
                        it.code,
                        it.isUsers,
                        it.operands.stream().map(moved::get).toList());
            } else {
                last = node;
            }
            moved.put(node, last);
        }
        return last;
    }
}
