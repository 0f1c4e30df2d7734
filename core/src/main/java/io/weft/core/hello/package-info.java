/**
 * The TCP exchange that opens every remote connection and picks its transport: its messages, and
 * the client's side. May use {@code transport} and what that may use, and {@code codec}, {@code
 * metric} and {@code tls}.
 */
@Internal
@NullMarked
package io.weft.core.hello;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
