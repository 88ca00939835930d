package org.jocl;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a class whose public methods are functions of {@link CL}. For each, the build gives {@code CL} a method with the
 * same Javadoc and declaration that forwards to it.
 */
@Retention(RetentionPolicy.SOURCE)
@Target(ElementType.TYPE)
@interface Topic {}
