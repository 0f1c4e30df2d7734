/** The adapter's connections to nodes, and the XA resources that it hands to a server. */
@Internal
@NullMarked
package io.weft.ra.connect;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
