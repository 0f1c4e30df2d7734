/** The simplified API, written over the classic one. Uses the message types. */
@Internal
@NullMarked
package io.weft.jms.context;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
