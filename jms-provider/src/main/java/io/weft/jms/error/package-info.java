/** Builds and translates the exceptions of Jakarta Messaging. Uses nothing else of Weft. */
@Internal
@NullMarked
package io.weft.jms.error;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
