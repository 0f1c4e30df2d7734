/**
 * Message selectors: parsed once, then evaluated against encoded messages. Uses the message
 * package.
 */
@Internal
@NullMarked
package io.weft.core.selector;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
