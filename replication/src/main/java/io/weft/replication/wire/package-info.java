/** Calls between replicas, over the same hello, login and TLS as a client's link. */
@Internal
@NullMarked
package io.weft.replication.wire;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
