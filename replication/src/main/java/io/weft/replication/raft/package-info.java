/**
 * The integration with Apache Ratis, which elects the leader and orders its changes: state machine,
 * transport, log compaction and membership.
 */
@Internal
@NullMarked
package io.weft.replication.raft;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
