/** Queues and topics, as an application holds them. Uses the addresses of the core. */
@Internal
@NullMarked
package io.weft.jms.destination;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
