package io.weft.it.jms;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The settings of a test's node, such as {@code ringSize=4096}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface NodeWith {
  String[] value();
}
