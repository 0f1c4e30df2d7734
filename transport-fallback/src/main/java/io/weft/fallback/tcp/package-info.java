/** The link that stays on the hello's socket. May use core. */
@Internal
@NullMarked
package io.weft.fallback.tcp;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
