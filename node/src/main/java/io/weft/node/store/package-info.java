/**
 * What the node keeps in its journal, and in what form. May use {@code journal}, {@code turn} and
 * core.
 */
@Internal
@NullMarked
package io.weft.node.store;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
