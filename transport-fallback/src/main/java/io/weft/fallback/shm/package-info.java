/**
 * Links and rings that two processes map: files within one user, and sealed memfds between users
 * and containers. May use core, {@code memory} and {@code memfd}.
 */
@Internal
@NullMarked
package io.weft.fallback.shm;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
