/** A topic's ring: its memory, and the format of its records. May use {@code codec}. */
@Internal
@NullMarked
package io.weft.core.ring;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
