/** Reads the syntax that ActiveMQ Classic, Artemis and IBM MQ allow in a destination's name. */
@Internal
@NullMarked
package io.weft.core.name;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
