/** TLS on non-blocking sockets, for the hello and for the link that stays on its socket. */
@Internal
@NullMarked
package io.weft.core.tls;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
