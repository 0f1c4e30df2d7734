package io.weft.it.jms;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a test twice, with a destination of each kind, since they travel by different paths. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@ParameterizedTest(name = "{displayName} {0}")
@MethodSource("io.weft.it.jms.JmsFixture#destinations")
@interface OnQueueAndTopic {}
