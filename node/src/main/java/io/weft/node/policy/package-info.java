/** The policies of destinations, and the file that gives them. May use {@code access} and core. */
@Internal
@NullMarked
package io.weft.node.policy;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
