/** The command line behind {@code java -jar ochre.jar}. */
@NullMarked
package dev.ochre.cli;

import org.jspecify.annotations.NullMarked;
