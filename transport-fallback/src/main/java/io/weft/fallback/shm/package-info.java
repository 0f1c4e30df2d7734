/** Links and rings in files that two processes map. May use core and {@code memory}. */
@Internal
@NullMarked
package io.weft.fallback.shm;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
