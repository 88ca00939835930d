package examples

import dev.ochre.Context
import dev.ochre.ElementType
import dev.ochre.FixedLength
import dev.ochre.StoredAs

@JvmRecord
@StoredAs("float3")
data class Vec3(val x: Float, val y: Float, val z: Float)

@JvmRecord
data class Particle(
    val position: Vec3,
    val velocity: Vec3,
    @StoredAs("half") val mass: Float,
    @FixedLength(2) val neighbours: IntArray,
    val isAlive: Boolean,
)

private const val STEP = """
    kernel void advance(global Particle* all, float time) {
        global Particle* p = &all[get_global_id(0)];
        p->position += time * p->velocity;
        p->isAlive = p->neighbours[1] > 0;
    }
"""

/** Moves particles on the device. The struct that the kernel sees is declared from the Kotlin class. */
fun main() {
    val type = ElementType.of(Particle::class.java)
    val start = Array(1000) { Particle(Vec3(it.toFloat(), 0f, 0f), Vec3(1f, 2f, 4f), 1.5f, intArrayOf(0, it), false) }

    Context.create().use { context ->
        val particles = context.buffer(start)
        context.build(type.declaration() + STEP).kernel("advance").over(start.size).run(particles, 0.5f)

        particles.read().forEachIndexed { i, moved ->
            check(moved.position == Vec3(i + 0.5f, 1f, 2f) && moved.mass == 1.5f && moved.isAlive == (i > 0)) { "wrong $moved" }
        }
        particles[7] = start[3]
        check(particles.get(7, Particle::class.java).neighbours[1] == 3) { "wrong element" }

        println("Particles (Kotlin): moved ${start.size} structs of ${type.bytes()} bytes on ${context.device()}")
    }
}
