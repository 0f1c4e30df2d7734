/** What a replica keeps on disk beside its journal: its membership, and its snapshots. */
@Internal
@NullMarked
package io.weft.replication.folder;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
