package app

import dev.ochre.Context
import dev.ochre.error.InvalidKernelNameException

fun main() {
    Context.create().use { context ->
        val program = context.build("kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }")
        val values = context.buffer(intArrayOf(1, 2, 3))
        program.kernel("twice").over(3).run(values)
        try {
            program.kernel("thrice")
        } catch (e: InvalidKernelNameException) {
            println("Kotlin: ${values.read().toList()} ${e.status}")
        }
    }
}
