package console

import (
	"net/http"
	"net/url"
	"strings"

	"interlock/internal/agent/teach"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// A lessonPage shows an operation that has been rehearsed, or why it could not be.
type lessonPage struct {
	teach.Lesson
	Effect string
	Words  []teach.Section
	// Replaces is set if an operation has that name, so that this would be its candidate.
	Replaces bool
	Entered  url.Values
}

// rehearse drafts an operation from a write, and shows it for review.
func (c *Console) rehearse(w http.ResponseWriter, r *http.Request, admin identity.Actor) error {
	if err := parseForm(r); err != nil {
		return err
	}
	given := map[string]string{}
	for key := range r.PostForm {
		if name, isParam := strings.CutPrefix(key, "param."); isParam {
			given[name] = r.PostForm.Get(key)
		}
	}
	lesson, err := c.Teacher.Rehearse(r.Context(), admin, r.PathValue("id"), strings.TrimSpace(r.PostForm.Get("name")), given)
	if lesson.Target == "" {
		return err
	}
	return c.renderLesson(w, r, admin, lesson, err)
}

func (c *Console) renderLesson(w http.ResponseWriter, r *http.Request, admin identity.Actor, lesson teach.Lesson, problem error) error {
	page := lessonPage{Lesson: lesson, Effect: r.PathValue("id"), Entered: r.PostForm}
	if lesson.Text != "" {
		page.Words, _ = c.Teacher.Words(admin, lesson) // saving it reports one that does not fit
		_, missing := c.Teacher.Get(r.Context(), admin, lesson.Target, lesson.Name)
		page.Replaces = missing == nil
	}
	render(w, statusFor(fault.From(problem)), "lesson.html", frame{Title: "Save as an operation", Actor: admin, Problem: fault.From(problem), Section: "operations", Body: page})
	return nil
}

// saveLesson stores the text that the admin has just reviewed.
func (c *Console) saveLesson(w http.ResponseWriter, r *http.Request, admin identity.Actor) error {
	if err := parseForm(r); err != nil {
		return err
	}
	form := r.PostForm
	lesson := teach.Lesson{Target: form.Get("target"), Name: strings.TrimSpace(form.Get("name")), Text: asEntered(form.Get("text")), NeedsAdmission: form.Has("owner")}
	if _, err := c.Teacher.Save(r.Context(), admin, lesson, admissionOf(form)); err != nil {
		return c.renderLesson(w, r, admin, lesson, err)
	}
	http.Redirect(w, r, operationURL(lesson.Target, lesson.Name), http.StatusSeeOther)
	return nil
}
