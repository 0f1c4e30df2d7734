/**
 * Carries a direct path between hosts. The producer and the consumer each have a ring of their own,
 * and these classes keep the two in step over a link. Nothing here blocks, and one thread at a time
 * may call.
 */
@Internal
@NullMarked
package io.weft.client.peer;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
