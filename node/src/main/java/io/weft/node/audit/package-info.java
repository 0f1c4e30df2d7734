/** The audit log: who did what to a node, from where and when. */
@Internal
@NullMarked
package io.weft.node.audit;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
