/**
 * Which machines hold and lead each partition: the layout, and the planners that change it. Nothing
 * here has a thread, a clock, a file or a socket.
 */
@Internal
@NullMarked
package io.weft.replication.layout;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
