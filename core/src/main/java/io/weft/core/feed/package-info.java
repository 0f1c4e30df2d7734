/** Reading a topic's log by position. May use {@code codec}, {@code ring} and {@code transport}. */
@Internal
@NullMarked
package io.weft.core.feed;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
