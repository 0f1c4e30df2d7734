/**
 * Weft's connection factory, and its extensions to Jakarta Messaging. Of the packages below this
 * one, only {@code jndi}, {@code pool} and {@code congestion} are for applications.
 */
@NullMarked
package io.weft.jms;

import org.jspecify.annotations.NullMarked;
