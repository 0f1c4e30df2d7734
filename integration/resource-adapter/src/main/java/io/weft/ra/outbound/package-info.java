/** What an application gets from a server's pool: factories, connections and sessions. */
@Internal
@NullMarked
package io.weft.ra.outbound;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
