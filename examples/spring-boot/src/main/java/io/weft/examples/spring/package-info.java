/** A Spring Boot application to copy. */
@NullMarked
package io.weft.examples.spring;

import org.jspecify.annotations.NullMarked;
