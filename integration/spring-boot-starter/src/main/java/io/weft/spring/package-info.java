/**
 * The Spring Boot starter, for Boot 3.5 and 4. An application names at most its one public class.
 */
@NullMarked
package io.weft.spring;

import org.jspecify.annotations.NullMarked;
