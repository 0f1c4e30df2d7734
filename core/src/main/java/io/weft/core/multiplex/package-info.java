/** Sublinks, which share one link: one for each partition that a connection uses in a process. */
@Internal
@NullMarked
package io.weft.core.multiplex;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
