export { countTrace, type SurveyedMap, type TraceCounts } from './count-trace';
export { hiddenPairs, measureMap, type CellPair, type MapFigures } from './figures';
export { MessageCounter, type MessageCounts, type TraceSample } from './messages';
export { drawPlan } from './plan-svg';
export { svgText } from './svg-text';
export { parseTrace, readTrace, reasonOf } from './trace-file';
