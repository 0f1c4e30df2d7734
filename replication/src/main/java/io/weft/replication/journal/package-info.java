/** A group's journal: the changes that its leader makes, and each replica's own copy. */
@Internal
@NullMarked
package io.weft.replication.journal;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
