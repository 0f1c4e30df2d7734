/** The six message types. Uses the core's encoding, and knows nothing of connections. */
@Internal
@NullMarked
package io.weft.jms.message;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
