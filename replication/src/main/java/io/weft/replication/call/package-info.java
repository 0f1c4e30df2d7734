/** Carries the partitions' calls to each other from one machine to another. */
@Internal
@NullMarked
package io.weft.replication.call;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
