/**
 * Sealed memfds, the Unix-domain socket over which a node hands them out, and direct paths made of
 * them. May use core and {@code memory}. Native code is loaded only when a memfd or a socket is
 * first needed.
 */
@Internal
@NullMarked
package io.weft.fallback.memfd;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
