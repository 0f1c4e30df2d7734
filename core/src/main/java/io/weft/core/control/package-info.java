/**
 * What a client asks of a node and what it hears back, apart from messages. May use {@code codec},
 * {@code message} and {@code settings}.
 */
@Internal
@NullMarked
package io.weft.core.control;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
