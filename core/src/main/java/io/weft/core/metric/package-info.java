/** The metrics of a node and its transports, and their names in JSON, JMX and Prometheus. */
@Internal
@NullMarked
package io.weft.core.metric;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
