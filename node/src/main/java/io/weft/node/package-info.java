/**
 * Runs a node and its threads, standalone or embedded in an application. May use the rest of this
 * module, and core.
 */
@Internal
@NullMarked
package io.weft.node;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
