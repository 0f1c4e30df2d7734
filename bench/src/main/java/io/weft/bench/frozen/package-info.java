/** What one frozen subscriber costs the other three of a topic, each in a process of its own. */
@Internal
@NullMarked
package io.weft.bench.frozen;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
