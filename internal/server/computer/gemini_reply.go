package computer

import (
	"encoding/json"

	"interlock/api"
)

func (c *call) geminiResponse(r *api.Result) object {
	response := object{"url": plainURL(r.URL)}
	if c.outcome != done {
		response["error"] = c.report()
	} else if c.text != "" {
		response["output"] = c.text
	}
	return response
}

func writeGemini(calls []*call, r *api.Result) (reply []any) {
	shot := picture(r)
	screen := object{"inlineData": object{"mimeType": shot.Type, "data": shot.Data}}
	if len(calls) == 0 {
		return []any{screen}
	}
	for _, c := range calls {
		response := object{"name": c.name, "response": c.geminiResponse(r), "parts": []object{screen}}
		if c.id != "" {
			response["id"] = c.id
		}
		reply = append(reply, object{"functionResponse": response})
	}
	return reply
}

func writeInteraction(calls []*call, r *api.Result) (reply []any) {
	shot := picture(r)
	screen := object{"type": "image", "mime_type": shot.Type, "data": shot.Data}
	if len(calls) == 0 {
		return []any{screen}
	}
	for _, c := range calls {
		text, _ := json.Marshal(c.geminiResponse(r)) // plain data
		reply = append(reply, object{"type": "function_result", "name": c.name, "call_id": c.id, "is_error": c.outcome != done, "result": []object{textBlock(string(text)), screen}})
	}
	return reply
}
