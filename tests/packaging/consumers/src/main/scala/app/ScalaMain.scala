package app

import dev.ochre.Context
import dev.ochre.error.InvalidKernelNameException
import org.jocl.CL._
import scala.util.Using

object ScalaMain {
  def main(arguments: Array[String]): Unit = Using.resource(Context.create()) { context =>
    val program = context.build("kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }")
    val values = context.buffer(Array(1, 2, 3))
    program.kernel("twice").over(3).run(values)
    setExceptionsEnabled(true)
    try clCreateKernel(program.handle(), "thrice", null)
    catch {
      case e: InvalidKernelNameException if e.getStatus == CL_INVALID_KERNEL_NAME =>
        println(s"Scala: ${values.read().toList} ${e.getStatus}")
    }
  }
}
