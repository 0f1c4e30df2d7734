/** One replica of a group: joining it, and serving clients while it leads. It may use the node. */
@Internal
@NullMarked
package io.weft.replication;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
