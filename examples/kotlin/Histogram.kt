package examples

import dev.ochre.Context
import dev.ochre.ElementType
import dev.ochre.array.DeviceInts
import dev.ochre.error.BuildProgramFailureException
import dev.ochre.error.InvalidArgIndexException
import dev.ochre.error.InvalidKernelNameException
import kotlinx.coroutines.future.await
import kotlinx.coroutines.runBlocking
import org.jocl.CL
import org.jocl.Pointer
import org.jocl.Sizeof
import kotlin.random.Random

private const val SOURCE = """
    kernel void count(global const uchar* bytes, global int* bins) {
        atomic_inc(&bins[bytes[get_global_id(0)]]);
    }
"""

/** Counts byte values on the device, through the object API and `org.jocl` side by side. */
fun main() = runBlocking {
    val data = Random(1).nextBytes(1_000_000)
    val expected = IntArray(256).also { bins -> data.forEach { bins[it.toUByte().toInt()]++ } }

    Context.create().use { context ->
        val program = context.build(SOURCE)
        val count = program.kernel("count")
        val bins = context.buffer(ElementType.INT, expected.size)

        val counted = count.over(data.size).submit(context.buffer(data), bins)
        val histogram: IntArray = bins.readAsync(counted).future().await()
        check(histogram.contentEquals(expected)) { "wrong histogram" }

        // Device arrays do it with no kernel, and their arithmetic is written with operators.
        val values = (DeviceInts.from(context.buffer(data)) + 256) % 256
        check(values.histogram(256).toInts().equalTo(DeviceInts.of(bins)).all()) { "wrong histogram of arrays" }

        // org.jocl sees the same kernel with the same arguments, so this counts everything once more.
        val queue = context.queue().handle()
        CL.clEnqueueNDRangeKernel(queue, count.handle(), 1, null, longArrayOf(data.size.toLong()), null, 0, null, null)
        check(bins.readAsync().future().thenApply { it.sum() }.await() == 2 * data.size) { "wrong total" }
        bins.map().use { host -> check(host.ints()[0] == 2 * expected[0]) { "wrong first bin" } }

        // The switch decides how org.jocl reports a failure; the object API always throws.
        fun setMissingArgument() = CL.clSetKernelArg(count.handle(), 9, Sizeof.cl_int.toLong(), Pointer.to(intArrayOf(1)))
        CL.setExceptionsEnabled(false)
        check(setMissingArgument() == CL.CL_INVALID_ARG_INDEX)
        check(explain { program.kernel("cuont") } == "no such kernel")
        CL.setExceptionsEnabled(true)
        check(explain { setMissingArgument() } == "no such argument")
        check(explain { context.build("\nnonsense;") } == "error in line 2")

        println("Histogram (Kotlin): counted ${data.size} bytes on ${context.device()}")
    }
}

private fun explain(action: () -> Unit): String =
    when (val failure = runCatching(action).exceptionOrNull()) {
        null -> "no failure"
        is InvalidArgIndexException -> "no such argument"
        is InvalidKernelNameException -> "no such kernel"
        is BuildProgramFailureException -> "error in line ${failure.diagnostics.first().line}"
        else -> throw failure
    }
