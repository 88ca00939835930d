package examples

import dev.ochre.array.DeviceInts
import dev.ochre.error.{InvalidArgIndexException, InvalidKernelNameException}
import dev.ochre.{Context, ElementType}
import org.jocl.CL._
import org.jocl.{Pointer, Sizeof}

import scala.concurrent.Await
import scala.concurrent.duration.Duration
import scala.jdk.FutureConverters._
import scala.util.{Failure, Success, Try, Using}

/** Finds the longest Collatz sequence on the device, through the object API and `org.jocl` side by side. */
object Collatz {
  private val Count = 100000

  private val Code =
    """kernel void steps(ulong first, global int* steps) {
      |    int taken = 0;
      |    for (ulong n = first + get_global_id(0); n != 1; n = n % 2 ? 3 * n + 1 : n / 2) taken++;
      |    steps[get_global_id(0)] = taken;
      |}""".stripMargin

  private def stepsFrom(start: Long): Int =
    Iterator.iterate(start)(n => if (n % 2 == 1) 3 * n + 1 else n / 2).indexOf(1L)

  private def explain(action: => Any): String = Try(action) match {
    case Success(status)                        => s"returned $status"
    case Failure(_: InvalidArgIndexException)   => "no such argument"
    case Failure(_: InvalidKernelNameException) => "no such kernel"
    case Failure(other)                         => throw other
  }

  def main(args: Array[String]): Unit = Using.resource(Context.create()) { context =>
    val program = context.build(Code)
    val kernel = program.kernel("steps")
    val buffer = context.buffer(ElementType.INT, Count)

    kernel.over(Count).run(1L, buffer)
    val steps: Array[Int] = Await.result(buffer.readAsync().future().asScala, Duration.Inf)
    assert(steps.indices.forall(i => steps(i) == stepsFrom(i + 1L)), "wrong number of steps")

    // Device arrays search the kernel's buffer where it is.
    val counts = DeviceInts.of(buffer)
    assert(counts.maxPosition == steps.indexOf(steps.max), "wrong position")
    assert(counts.filter(counts.greaterThan(300)).read().sameElements(steps.filter(_ > 300)), "wrong long sequences")

    // An argument set through org.jocl holds for the object API too.
    def setArgument(index: Int) = clSetKernelArg(kernel.handle, index, Sizeof.cl_ulong.toLong, Pointer.to(Array(27L)))
    setArgument(0)
    kernel.over(1).run()
    Using.resource(buffer.map())(host => assert(host.ints.get(0) == stepsFrom(27), "the argument was lost"))

    // The switch decides how org.jocl reports a failure; the object API always throws.
    setExceptionsEnabled(false)
    assert(explain(setArgument(9)) == s"returned $CL_INVALID_ARG_INDEX")
    assert(explain(program.kernel("stesp")) == "no such kernel")
    setExceptionsEnabled(true)
    assert(explain(setArgument(9)) == "no such argument")

    println(s"Collatz (Scala): ${steps.indexOf(steps.max) + 1} takes ${steps.max} steps, on ${context.device}")
  }
}
