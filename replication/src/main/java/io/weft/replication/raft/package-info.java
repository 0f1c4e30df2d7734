/** Apache Ratis, which elects the leader and orders its changes, and what it needs plugged in. */
@Internal
@NullMarked
package io.weft.replication.raft;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
