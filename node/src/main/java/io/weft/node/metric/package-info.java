/** A node's metrics, as tables and as JSON. */
@Internal
@NullMarked
package io.weft.node.metric;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
