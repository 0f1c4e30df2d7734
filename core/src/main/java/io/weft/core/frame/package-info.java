/**
 * The frames that travel on a link. May use {@code codec}, {@code control} and {@code transport}.
 */
@Internal
@NullMarked
package io.weft.core.frame;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
