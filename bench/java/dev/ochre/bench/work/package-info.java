/** What runs in the measured JVMs. The {@code Facade} benchmarks run on Ochre and, unchanged, on JOCL. */
package dev.ochre.bench.work;
