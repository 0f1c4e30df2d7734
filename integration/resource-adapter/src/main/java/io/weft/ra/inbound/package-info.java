/** Delivery to message-driven beans. */
@Internal
@NullMarked
package io.weft.ra.inbound;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
