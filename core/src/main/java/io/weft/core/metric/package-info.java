/** What a process counts of its node and its transports. */
@Internal
@NullMarked
package io.weft.core.metric;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
